/** Which rows match a pattern, from the lists of a text's common words and trigrams. */
import { allOf, anyOf, type Elements } from "./elements";
import { fragmentTrigrams, hasFragment, type Fragment } from "../../expression/search/trigrams";
import { Heap } from "../heap/heap";
import { ANYWHERE, placedRows, type Found } from "./occurrence";
import { seedOf } from "../../common/random";

/** Beyond so many words that have a fragment, the rarest trigram tells as much. */
const MAX_WORDS = 64;

export function withFragments(
  words: Elements,
  trigrams: Elements,
  fragments: readonly Fragment[],
  heap: Heap,
): Found | undefined {
  const parts = fragments.flatMap((fragment) => withFragment(words, trigrams, fragment, heap) ?? []);
  return parts.length > 0 ? allOf(parts, heap.rows) : undefined;
}

/** No more rows have a fragment than have its rarest trigram. Undefined for one that is too short to have any. */
function withFragment(words: Elements, trigrams: Elements, fragment: Fragment, heap: Heap): Found | undefined {
  const byTrigram = fragmentTrigrams(fragment)
    .map(trigrams.rowsWith)
    .sort((a, b) => a.rows.size - b.rows.size);
  const [rarest, another] = byTrigram;
  if (!rarest || !another) return rarest;
  const isWhole = fragment.startsWord && fragment.endsWord;
  if (isWhole) return words.rowsWith(fragment.text);
  const holding =
    words.keys?.filter((word) => hasFragment(word, fragment)) ?? (words.common(fragment.text) ? [fragment.text] : []);
  if (holding.length > MAX_WORDS) return { ...rarest, least: 0 };
  const uncommon = words.rowsWith("");
  if (holding.length > 0 || words.keys) {
    const found = holding.length > 0 ? anyOf(holding.map(words.rowsWith), heap.rows) : uncommon;
    // Where the words are hidden, longer ones may have the fragment too.
    const most = words.keys ? found.most + uncommon.most : Math.sqrt(found.most * rarest.most);
    return { ...found, most: Math.max(found.most, Math.min(most, rarest.most)) };
  }
  // It is part of some hidden words. Its trigrams overlap, so they are far from independent.
  const { most } = allOf(byTrigram, heap.rows);
  return {
    ...rarest,
    rows: placedRows(heap, Math.min(most, rarest.rows.size), ANYWHERE, seedOf(fragment.text)),
    least: 0,
  };
}
