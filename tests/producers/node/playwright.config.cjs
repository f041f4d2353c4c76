module.exports = {
  testMatch: "*.spec.cjs",
  workers: 2,
  reporter: [["junit", { outputFile: "reports/playwright.xml", includeRetries: true }]],
  use: { launchOptions: { executablePath: process.env.CHROMIUM } },
  projects: [{ name: "desktop" }, { name: "phone", grep: /refunds/, use: { viewport: { width: 390, height: 800 } } }],
};
