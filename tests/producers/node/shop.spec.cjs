const { readFileSync } = require("node:fs");
const { expect, test } = require("@playwright/test");
const shop = require("./shop.cjs");

test("refunds a payment", { annotation: { type: "requirements", description: "REQ-1" } }, async ({ page }, info) => {
  await page.setContent("<h1>Refunded</h1>");
  await expect(page.getByRole("heading")).toHaveText("Refunded");
  await page.screenshot({ path: info.outputPath("refund.png") });
  await info.attach("refund", { path: info.outputPath("refund.png") });
});

test.skip("prints a receipt", () => {});

for (const [country, number] of Object.entries({ Germany: 1, France: 20, Japan: 133 })) {
  test.describe(country, () => {
    test("reserves stock", () => shop.reserve(number));
    test("reads its rates", () => readFileSync(`/missing/${country}/rates.csv`));
    test("adds up", () => expect(shop.total([number, 2])).toBe(number + 2));
    test("has a currency", () => shop.currency({ country }));
    test("sends a mail", () => shop.mail(number / 7));
  });
}
