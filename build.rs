fn main() {
    for embedded in ["migrations", "static", ".sqlx"] {
        println!("cargo::rerun-if-changed={embedded}");
    }
    // Queries are checked against `.sqlx`, even where DATABASE_URL names some other program's database.
    println!("cargo::rerun-if-env-changed=SQLX_OFFLINE");
    if std::env::var_os("SQLX_OFFLINE").is_none() {
        println!("cargo::rustc-env=SQLX_OFFLINE=true");
    }
}
