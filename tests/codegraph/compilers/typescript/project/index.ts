export * from "./cart";
export { default as parseMoney } from "./money";
