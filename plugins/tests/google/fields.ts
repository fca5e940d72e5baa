// Google's `fields` parameter, such as `nextPageToken,files(id,owners/emailAddress)`.

/** An empty one selects everything. */
export type Selection = Map<string, Selection>;

export function parseFields(text: string): Selection {
  const root: Selection = new Map();
  const open = [root];
  let current = root;
  for (const token of text.match(/\w+|[(),]/g) ?? []) {
    if (token === '(') open.push(current);
    else if (token === ')') open.pop();
    else if (token === ',') current = open.at(-1) ?? root;
    else {
      const inner: Selection = current.get(token) ?? new Map();
      current.set(token, inner);
      current = inner;
    }
  }
  return root;
}

export function select(value: unknown, selection: Selection): unknown {
  if (selection.size === 0 || typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => select(item, selection));
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, inner]) => {
      const wanted = selection.get(key);
      return wanted ? [[key, select(inner, wanted)]] : [];
    }),
  );
}
