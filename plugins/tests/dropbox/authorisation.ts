// Dropbox's OAuth: an admin who approves at once, and the tokens that follow.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import type { Reply } from '../../../plugin-sdk/conformance/service.ts';

export const APP = { client_id: 'dropbox-app-key', client_secret: 'dropbox-app-secret' };

export class Authorisation {
  /** Scopes that are asked for, but not given. */
  readonly withheld = new Set<string>();
  /** Each with its scopes. */
  readonly accessTokens = new Map<string, string[]>();
  readonly refreshTokens = new Map<string, string[]>();
  private readonly codes = new Map<string, URLSearchParams>();

  approve(query: URLSearchParams): Reply {
    assert.deepEqual([query.get('client_id'), query.get('response_type')], [APP.client_id, 'code']);
    const code = crypto.randomUUID();
    this.codes.set(code, query);
    const back = new URLSearchParams({ code, state: query.get('state') ?? '' });
    return { status: 302, headers: { location: `${query.get('redirect_uri')}?${back}` } };
  }

  issue(form: URLSearchParams): Reply {
    if (Object.entries(APP).some(([name, value]) => form.get(name) !== value)) {
      return { status: 400, json: { error: 'invalid_client' } };
    }
    const isRenewal = form.get('grant_type') === 'refresh_token';
    const granted = isRenewal ? this.renew(form) : this.redeem(form);
    if (!granted) return { status: 400, json: { error: 'invalid_grant' } };
    const access_token = `sl.${crypto.randomUUID()}`;
    this.accessTokens.set(access_token, granted.scopes);
    return { json: { access_token, token_type: 'bearer', expires_in: 14_400, ...granted.more } };
  }

  /** The answer to a renewal names no scopes. */
  private renew(form: URLSearchParams) {
    const scopes = this.refreshTokens.get(form.get('refresh_token') ?? '');
    return scopes && { scopes, more: {} };
  }

  private redeem(form: URLSearchParams) {
    const [code, verifier] = [form.get('code') ?? '', form.get('code_verifier') ?? ''];
    const asked = this.codes.get(code);
    this.codes.delete(code);
    if (asked?.get('code_challenge') !== createHash('sha256').update(verifier).digest('base64url')) return undefined;
    assert.equal(form.get('redirect_uri'), asked.get('redirect_uri'));
    const scopes = (asked.get('scope') ?? '').split(' ').filter((scope) => !this.withheld.has(scope));
    const refresh_token = asked.get('token_access_type') === 'offline' ? crypto.randomUUID() : undefined;
    if (refresh_token) this.refreshTokens.set(refresh_token, scopes);
    return { scopes, more: { refresh_token, scope: scopes.join(' '), team_id: 'dbtid:1' } };
  }
}
