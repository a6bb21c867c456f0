// Wording and numbers in the page's language. The English wording is the key.
import { lines } from "./dom.js";

const catalogue = new Map(Object.entries(JSON.parse(lines("words")[0])));
const precise = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const halfEven = new Intl.NumberFormat("en", { maximumFractionDigits: 0, roundingMode: "halfEven" });

/** Give the wording as a literal, so that it is found and translated. {s} follows {count}. */
export function t(wording, facts = {}) {
  return (catalogue.get(wording) ?? wording).replace(/\{(\w+)[^}]*\}/g, (_, name) => {
    if (name === "s") return facts.count === 1 ? "" : "s";
    return typeof facts[name] === "number" ? number(facts[name]) : facts[name];
  });
}

export const number = (value) => (Math.abs(value) >= 100 ? whole : precise).format(value);
/** Rounded as Python rounds, so that a share reads the same in every report. */
export const percent = (share) => `${halfEven.format(share * 100)}%`;
export const seconds = (value) => (value < 1 ? `${number(value * 1000)} ms` : `${number(value)} s`);

/** What each change, status, severity and kind is called. */
export const NAMES = {
  regressed: t("regressed"),
  improved: t("improved"),
  same: t("same"),
  flaky: t("flaky"),
  unresolved: t("unresolved"),
  added: t("added"),
  removed: t("removed"),
  skipped: t("skipped"),
  skip: t("skipped"),
  error: t("error"),
  pass: t("passed"),
  fail: t("failed"),
  partial: t("passed, but missed a preferred check"),
  unchecked: t("No check graded this answer."),
  critical: t("critical"),
  major: t("major"),
  minor: t("minor"),
  standard: t("standard"),
  boundary: t("boundary"),
  perturbed: t("perturbed"),
  adversarial: t("adversarial"),
};

/** What the less obvious counts mean. */
export const MEANINGS = {
  flaky: t("Flaky: its answers vary between good and bad, with no proof that the change is the cause."),
  unresolved: t("Unresolved: it looks changed, but there are too few samples to prove it."),
  "answer differs": t("Answer differs: the new answer is not the one that was served, and no check tells them apart."),
};

export const INTERVAL = t("A 95% interval is the range in which the true change plausibly lies. If it spans 0, the change may be noise.");

export const VERDICTS = {
  pass: t("PASS"),
  conditional: t("CONDITIONAL"),
  review: t("REVIEW"),
  inconclusive: t("INCONCLUSIVE"),
  block: t("BLOCK"),
};

/** A check's label, with the turn that it is about in the page's language. */
export const checkName = (label) => label.replace(/^turn (\d+)/, (_, turn) => t("Turn {number}", { number: turn }));
