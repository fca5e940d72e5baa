/** Characters that draw nothing but can reorder or hide their neighbours. Joiners stay: scripts and emoji need them. */
const INVISIBLE = /((?![\t\n\r\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/u;

export interface TextRun {
  text: string;
  invisible: boolean;
}

export function codePoint(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}

export function splitInvisible(text: string): TextRun[] {
  return text
    .split(INVISIBLE)
    .map((part, index) => ({ text: part, invisible: index % 2 === 1 }))
    .filter((run) => run.text !== '');
}

/** For places that take only a string, such as a tooltip or the window's title. */
export function revealInvisible(text: string): string {
  return splitInvisible(text)
    .map((run) => (run.invisible ? `[${codePoint(run.text)}]` : run.text))
    .join('');
}

/** "link_text" becomes "Link text". */
export function humanise(id: string): string {
  const words = id
    .replace(/[_.-]+/g, ' ')
    .replace(/\b(smtp|imap)\b/g, (name) => name.toUpperCase())
    .trim();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function formatValue(value: unknown): string {
  if (value == null) return '';
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  if (Array.isArray(value)) return value.map(formatValue).join(', ');
  return JSON.stringify(value);
}
