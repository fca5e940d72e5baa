export const localZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The browser's list can lack UTC and a stored zone, so name those in `first`. */
export const zoneOptions = (...first: string[]) =>
  [...new Set([...first, ...Intl.supportedValuesOf('timeZone')])].map((value) => ({ value, label: value }));
