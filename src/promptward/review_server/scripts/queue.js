// The queue's items, the reviews as the server last gave them, and requests to it.
import { lines } from "../../reports/html/scripts/dom.js";
import { t } from "../../reports/html/scripts/words.js";

export const settings = JSON.parse(lines("settings")[0]);
export const items = lines("items").map((line) => JSON.parse(line));
export const state = JSON.parse(lines("state")[0]);

/** The review that counts. */
export const reviewOf = (item) => state.reviews[item.answer];
/** All that was ever given, the oldest first. */
export const gradesOf = (item) => state.grades[item.answer] ?? [];
export const ownGradeOf = (item) => gradesOf(item).findLast(({ mine, holds }) => mine && holds);
export const inConflict = (item) => !settings.blind && Boolean(reviewOf(item)?.disputed);
export const isWaiting = (item) => !reviewOf(item) || inConflict(item);
export const GRADES = [
  { tone: "bad", name: t("Bad") },
  { tone: "warn", name: t("Flawed") },
  { tone: "good", name: t("Good") },
];

/** Ask the server, and take on the state that it gives. Throws its complaint. */
export async function ask(route, body) {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(route, body && post).catch(() => {
    throw new Error(t("The server has stopped. Start promptward review again."));
  });
  if (!response.ok) throw new Error(await response.text());
  const { conflict, added, tried, problem, ...rest } = await response.json();
  if (problem) throw new Error(problem);
  Object.assign(state, rest);
  return { conflict, added, tried };
}
