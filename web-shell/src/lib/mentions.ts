/** Whether any of a row's texts holds what was typed in a search box, in any case. */
export function mentions(texts: (string | null | undefined)[], typed: string) {
  const sought = typed.trim().toLowerCase();
  return texts.some((text) => text?.toLowerCase().includes(sought));
}
