//! Drives Chromium as a person would: by labels, words and keys.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::Reply;
use fantoccini::elements::Element;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use tokio::runtime::Runtime;

use crate::support::*;

const PATIENCE: Duration = Duration::from_secs(30);

pub struct Chromium {
    runtime: Runtime,
    client: Client,
    driver: Child,
    port: String,
    downloads: tempfile::TempDir,
}

/// The driver and its port. It exits if the port that it chose is free on only one of IPv4 and IPv6.
fn start_driver() -> Option<(Child, String)> {
    let mut driver = Command::new("chromedriver")
        .arg("--port=0")
        .stdout(Stdio::piped())
        .spawn()
        .expect("chromedriver is installed");
    let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    match lines
        .find_map(|line| Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned()))
    {
        Some(port) => Some((driver, port)),
        None => {
            driver.wait().unwrap();
            None
        }
    }
}

impl Chromium {
    pub fn start() -> Self {
        let (driver, port) = (0..5).find_map(|_| start_driver()).expect("chromedriver finds a port");
        let mut arguments = vec![
            "--headless",
            "--disable-gpu",
            "--disable-background-networking",
            "--disable-component-update",
            "--window-size=1440,1000",
        ];
        arguments.extend(nix::unistd::geteuid().is_root().then_some("--no-sandbox"));
        let downloads = tempfile::tempdir().unwrap();
        let preferences = json!({"download.default_directory": downloads.path()});
        let capabilities = json!({"goog:chromeOptions": {"args": arguments, "prefs": preferences}});
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(capabilities.as_object().unwrap().clone());
        let runtime = Runtime::new().unwrap();
        let client = runtime.block_on(builder.connect(&format!("http://127.0.0.1:{port}"))).unwrap();
        Self { runtime, client, driver, downloads, port }
    }

    pub fn open(&self, url: &str) -> &Self {
        self.runtime.block_on(self.client.goto(url)).unwrap();
        self
    }

    pub fn script(&self, source: &str) -> Value {
        self.runtime.block_on(self.client.execute(source, vec![])).unwrap_or_default()
    }

    /// Waits until the page has loaded and `attempt` finds something.
    #[track_caller]
    fn until<T>(&self, what: &str, attempt: impl Fn() -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let at_rest = self.script(
                "return document.readyState === 'complete' && !document.querySelector('[aria-busy=true]')",
            ) == true;
            if let Some(found) = at_rest.then(&attempt).flatten() {
                return found;
            }
            assert!(
                Instant::now() < deadline,
                "no {what} in:\n{}",
                text(&self.script("return document.body.innerText"))
            );
            std::thread::sleep(Duration::from_millis(25));
        }
    }

    /// The last element that matches: in a table of rows, that is the empty one.
    #[track_caller]
    fn find(&self, xpath: &str) -> Element {
        self.until(xpath, || self.runtime.block_on(self.client.find_all(Locator::XPath(xpath))).ok()?.pop())
    }

    #[track_caller]
    fn field(&self, label: &str) -> Element {
        self.find(&format!(r#"//label[normalize-space(text())="{label}"]/*[self::input or self::textarea or self::select] | //*[@aria-label="{label}"]"#))
    }

    #[track_caller]
    pub fn click(&self, words: &str) -> &Self {
        self.click_at(&format!(r#"//*[self::a or self::button or self::summary][normalize-space(.)="{words}"] | //*[@aria-label="{words}"]"#))
    }

    /// A live update can replace an element between finding and clicking it. Nothing is clicked then, so it is found again.
    #[track_caller]
    fn click_at(&self, xpath: &str) -> &Self {
        let clicked = self.until(xpath, || {
            Some(self.runtime.block_on(self.find(xpath).click()))
                .filter(|clicked| !clicked.as_ref().is_err_and(|error| error.is_stale_element_reference()))
        });
        clicked.unwrap();
        self
    }

    /// Cuts the network, or brings it back.
    pub fn set_offline(&self, offline: bool) -> &Self {
        let session = self.runtime.block_on(self.client.session_id()).unwrap().unwrap();
        let conditions =
            json!({"network_conditions": {"offline": offline, "latency": 0, "throughput": 1 << 30}});
        let address = format!("http://127.0.0.1:{}/session/{session}/chromium/network_conditions", self.port);
        Reply::of(
            reqwest::blocking::Client::builder().no_proxy().build().unwrap().post(address).json(&conditions),
        )
        .ok();
        self
    }

    /// Waits until a script finds something true.
    #[track_caller]
    pub fn awaits(&self, expression: &str) -> &Self {
        self.until(expression, || {
            (self.script(&format!("return Boolean({expression})")) == true).then_some(())
        });
        self
    }

    /// Follows an entry of the menu.
    #[track_caller]
    pub fn go(&self, entry: &str) -> &Self {
        self.awaits("document.querySelector('nav[aria-label=Main]')");
        self.script("document.querySelector('details.more')?.setAttribute('open', '')");
        self.click_at(&format!("//nav[@aria-label='Main']//a[.='{entry}']"))
    }

    #[track_caller]
    pub fn fill(&self, label: &str, text: &str) -> &Self {
        self.runtime.block_on(self.field(label).send_keys(text)).unwrap();
        self
    }

    #[track_caller]
    pub fn tick(&self, label: &str) -> &Self {
        self.runtime
            .block_on(self.find(&format!("//label[normalize-space(.)='{label}']/input")).click())
            .unwrap();
        self
    }

    /// Types into a picker, and chooses the suggestion with this key.
    #[track_caller]
    pub fn pick(&self, label: &str, words: &str, key: &str) -> &Self {
        self.fill(label, words);
        self.until(key, || {
            self.runtime
                .block_on(async {
                    self.client
                        .find(Locator::XPath(&format!("//*[@role='option'][span='{key}']")))
                        .await?
                        .click()
                        .await
                })
                .ok()
        });
        self
    }

    #[track_caller]
    pub fn press(&self, keys: &str) -> &Self {
        self.find("//body");
        self.runtime.block_on(async { self.client.active_element().await?.send_keys(keys).await }).unwrap();
        self
    }

    /// The name and content of the file that it has saved.
    #[track_caller]
    pub fn downloaded(&self) -> (String, Vec<u8>) {
        self.until("a saved file", || {
            let file = std::fs::read_dir(self.downloads.path()).unwrap().next()?.unwrap();
            let name = file.file_name().into_string().unwrap();
            let bytes = std::fs::read(file.path()).ok().filter(|bytes| !bytes.is_empty())?;
            (!name.starts_with('.') && !name.ends_with(".crdownload")).then_some((name, bytes))
        })
    }

    #[track_caller]
    pub fn value(&self, label: &str) -> String {
        self.runtime.block_on(self.field(label).prop("value")).unwrap().unwrap_or_default()
    }

    #[track_caller]
    pub fn sees(&self, words: &str) -> &Self {
        let shown = || {
            text(&self.script("return document.querySelector('main').innerText"))
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.until(words, || shown().contains(words).then_some(()));
        self
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        let _ = self.runtime.block_on(self.client.clone().close());
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}
