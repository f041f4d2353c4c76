const { randomUUID } = require("node:crypto");

exports.total = (prices) => prices.slice(1).reduce((sum, price) => sum + price, 0);

exports.reserve = (order) => {
  throw new Error(`the stock service at 10.0.${order}.7:5432 refused order ${randomUUID()}`);
};

exports.currency = (country) => country.money.currency;

exports.mail = (seconds) => {
  throw new Error(`no mail after ${seconds} s, at ${new Date().toISOString()}`);
};
