const { readFileSync } = require("node:fs");
const { describe, expect, test } = require("@jest/globals");
const shop = require("./shop.cjs");

test("refunds a payment @REQ-1", () => expect(shop.total([0, 2])).toBe(2));

test.skip("prints a receipt", () => {});

for (const [country, number] of Object.entries({ Germany: 1, France: 20, Japan: 133 })) {
  describe(country, () => {
    test("reserves stock", () => shop.reserve(number));
    test("reads its rates", () => readFileSync(`/missing/${country}/rates.csv`));
    test("adds up", () => expect(shop.total([number, 2])).toBe(number + 2));
    test("has a currency", () => shop.currency({ country }));
    test("sends a mail", () => shop.mail(number / 7));
  });
}
