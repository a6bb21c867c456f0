// Differences between two texts. Chinese has no spaces, so each of its characters is a token.

const SPACELESS = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const WORD_CHARACTER = String.raw`(?:(?![${SPACELESS}])[\p{L}\p{N}\p{M}_])`;
const TOKEN = new RegExp(
  String.raw`${WORD_CHARACTER}+|\s+|.(?:[\p{M}\p{Emoji_Modifier}]|\u200d.)*`,
  "gsu",
);
const SENTENCE = /[^\n。！？.!?]+[\n。！？.!?]*|[\n。！？.!?]+/gu;
const MOST_CELLS = 4e6;

/** The stretches [oldStart, oldEnd, newStart, newEnd] that differ; null if too long to align. */
export function hunks(a, b) {
  let [start, endA, endB] = [0, a.length, b.length];
  while (start < endA && start < endB && a[start] === b[start]) start++;
  while (endA > start && endB > start && a[endA - 1] === b[endB - 1]) {
    endA--;
    endB--;
  }
  const [n, m] = [endA - start, endB - start];
  if (n * m > MOST_CELLS) return null;
  const common = new Uint16Array((n + 1) * (m + 1));
  const at = (i, j) => i * (m + 1) + j;
  const equal = (i, j) => i < n && j < m && a[start + i] === b[start + j];
  for (let i = n - 1; i >= 0; i--) {
    for (let j = m - 1; j >= 0; j--) {
      common[at(i, j)] = equal(i, j)
        ? common[at(i + 1, j + 1)] + 1
        : Math.max(common[at(i + 1, j)], common[at(i, j + 1)]);
    }
  }
  const found = [];
  for (let i = 0, j = 0; i < n || j < m; ) {
    const [fromA, fromB] = [i, j];
    while ((i < n || j < m) && !equal(i, j)) {
      if (j === m || (i < n && common[at(i + 1, j)] >= common[at(i, j + 1)])) i++;
      else j++;
    }
    if (i > fromA || j > fromB) found.push([fromA, i, fromB, j].map((k) => k + start));
    while (equal(i, j)) {
      i++;
      j++;
    }
  }
  return found;
}

function changedStretches(before, after, pattern) {
  const tokens = [before, after].map((text) => text.match(pattern) ?? []);
  const [a, b] = tokens.map((side) => {
    const offsets = [0];
    for (const token of side) offsets.push(offsets.at(-1) + token.length);
    return offsets;
  });
  return hunks(...tokens)?.map(([i, j, k, l]) => [a[i], a[j], b[k], b[l]]);
}

/** Each side's changed character ranges, and the share of the shorter text that is kept. */
export function difference(before, after) {
  const stretches = changedStretches(before, after, TOKEN) ??
    changedStretches(before, after, SENTENCE) ?? [[0, before.length, 0, after.length]];
  /** @type {(stretch: number[]) => number} */
  const size = ([i, j, k, l]) => Math.max(j - i, l - k);
  const joined = [];
  for (const next of stretches) {
    const last = joined.at(-1);
    // A scrap shared by chance between two larger changes only makes them harder to read.
    const scrap = last && before.slice(last[1], next[0]).trim().length;
    if (last && scrap <= 5 && scrap * 2 <= Math.min(size(last), size(next))) {
      [last[1], last[3]] = [next[1], next[3]];
    } else joined.push(next);
  }
  const kept = joined.reduce((sum, [i, j]) => sum - (j - i), before.length);
  return {
    old: joined.map(([i, j]) => [i, j, "removed-text"]),
    new: joined.map(([, , k, l]) => [k, l, "added-text"]),
    kept: kept / (Math.min(before.length, after.length) || 1),
  };
}
