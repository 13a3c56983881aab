// ES256 JWTs from Node's own crypto, so that they share no code with the server that verifies them.

import { generateKeyPairSync, randomUUID, sign, verify } from "node:crypto";

const dsaEncoding = "ieee-p1363";

export class SigningKey {
  id = randomUUID();
  pair = generateKeyPairSync("ec", { namedCurve: "P-256" });

  get jwk() {
    return { ...this.pair.publicKey.export({ format: "jwk" }), kid: this.id, use: "sig", alg: "ES256" };
  }

  sign(claims, header = {}) {
    const parts = [{ alg: "ES256", kid: this.id, ...header }, claims];
    const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    const signature = sign("sha256", Buffer.from(signed), { key: this.pair.privateKey, dsaEncoding });
    return `${signed}.${signature.toString("base64url")}`;
  }
}

/** The token's { header, claims }, if the key signed it for this audience and it has not expired. */
export function verifiedJwt(token, { pair }, audience) {
  const [head, body, signature] = token.split(".");
  const [header, claims] = [head, body].map((part) => JSON.parse(Buffer.from(part, "base64url")));
  const key = { key: pair.publicKey, dsaEncoding };
  const isSigned = verify("sha256", Buffer.from(`${head}.${body}`), key, Buffer.from(signature, "base64url"));
  return isSigned && claims.aud === audience && claims.exp > Date.now() / 1000 ? { header, claims } : null;
}
