module.exports = {
  testMatch: ["**/*.test.cjs"],
  transform: {},
  reporters: [["jest-junit", { outputFile: "reports/jest.xml", reportTestSuiteErrors: "true", classNameTemplate: "{filepath}" }]],
};
