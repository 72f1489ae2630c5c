module.exports = require("stylelint-config-recommended");
