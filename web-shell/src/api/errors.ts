/** A request that failed. `status` is 0 when no answer came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const hasStatus = (error: unknown, status: number) => error instanceof ApiError && error.status === status;

export const hasCode = (error: unknown, code: string) => error instanceof ApiError && error.code === code;

/** An id from the address bar is unknown, or is no id at all. */
export const isNoSuchEntity = (error: unknown) => [400, 404, 422].some((status) => hasStatus(error, status));

function sentence(text: string) {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? '' : '.');
}

/** Reads a problem document. A proxy in between may answer with anything else. */
export function toApiError(status: number, body: unknown): ApiError {
  const { code, detail } = (typeof body === 'object' ? (body ?? {}) : {}) as Record<string, unknown>;
  if (typeof code === 'string' && typeof detail === 'string') return new ApiError(status, code, sentence(detail));
  return new ApiError(status, 'unexpected', `The server answered with status ${status}.`);
}
