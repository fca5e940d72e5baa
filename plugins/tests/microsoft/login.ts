// Entra's token endpoint, for one application in one tenant.
import { constants, createHash, randomUUID, verify, X509Certificate } from 'node:crypto';
import { formOf, type Reply, type Request } from '../../../plugin-sdk/conformance/service.ts';
import type { Json } from './description.ts';

export const TENANT = '3f2b8c1e-5a74-4d09-9c36-7e1f0a2b4c58';
export const CLIENT = '9d41e7a0-26bc-4f83-b5d2-08c6a3e19f74';
export const SECRET = 'stand-in~client-secret';

const decode = (part = '') => JSON.parse(Buffer.from(part, 'base64url').toString()) as Json;
const refusal = (number: number): Reply => ({
  status: 401,
  json: { error: 'invalid_client', error_description: `AADSTS${number}: The request was refused.` },
});

export class Login {
  /** The permissions that an admin has consented to. */
  roles: string[] = [];
  certificate?: string;
  isSecretExpired = false;
  readonly tokens = new Map<string, { audience: string; roles: string[] }>();

  answer(request: Request): Reply {
    const form = formOf(request);
    if (request.url.pathname !== `/${TENANT}/oauth2/v2.0/token`) return refusal(90002);
    if (form.get('client_id') !== CLIENT) return refusal(700016);
    const audience = /^(.*)\/\.default$/.exec(form.get('scope') ?? '')?.[1];
    if (!audience || form.get('grant_type') !== 'client_credentials') throw new Error('no app-only grant');
    if (form.has('client_assertion')) {
      if (!this.isSigned(form, request.url.href)) return refusal(700027);
    } else if (form.get('client_secret') !== SECRET) return refusal(7000215);
    else if (this.isSecretExpired) return refusal(7000222);
    const claims = { aud: audience, roles: this.roles, uti: randomUUID() };
    const token = `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.c2lnbmVk`;
    this.tokens.set(token, { audience, roles: this.roles });
    return { json: { token_type: 'Bearer', access_token: token, expires_in: 3599 } };
  }

  /** Undefined unless the request has a live token for the host that it went to. */
  rolesOf({ headers, url }: Request): string[] | undefined {
    const token = this.tokens.get(headers.authorization?.replace('Bearer ', '') ?? '');
    if (token && token.audience !== url.origin) throw new Error(`a token for ${token.audience}`);
    return token?.roles;
  }

  private isSigned(form: URLSearchParams, url: string): boolean {
    if (!this.certificate || !form.get('client_assertion_type')?.endsWith(':jwt-bearer')) return false;
    const { raw, publicKey } = new X509Certificate(this.certificate);
    const [head, body, signature = ''] = form.get('client_assertion')?.split('.') ?? [];
    const [header, claims] = [decode(head), decode(body)];
    const key = { key: publicKey, padding: constants.RSA_PKCS1_PSS_PADDING };
    return (
      header.alg === 'PS256' &&
      header['x5t#S256'] === createHash('sha256').update(raw).digest('base64url') &&
      [claims.aud, claims.iss, claims.sub].join() === [url, CLIENT, CLIENT].join() &&
      Number(claims.exp) - Number(claims.nbf) <= 601 &&
      verify('sha256', Buffer.from(`${head}.${body}`), key, Buffer.from(signature, 'base64url'))
    );
  }
}
