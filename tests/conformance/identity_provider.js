// A real OpenID provider on loopback, and a person who signs in at it with a browser.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const clientId = "test-agent";
// Never fetched: the browser stops at the redirect.
const redirectUrl = "http://127.0.0.1/signed-in";

export class IdentityProvider {
  // What the person who signs in next agrees to.
  consent = [];
  #server = createServer((request, response) => this.#serve(request, response));
  #provider;

  static async start() {
    const started = new IdentityProvider();
    await once(started.#server.listen(0, "127.0.0.1"), "listening");
    started.issuer = `http://127.0.0.1:${started.#server.address().port}`;
    started.replaceKey("RS256");
    return started;
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  // From now on it signs with a new RSA key, and publishes no other.
  replaceKey(alg) {
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    this.#provider = new Provider(this.issuer, {
      jwks: { keys: [{ ...privateKey.export({ format: "jwk" }), kid: randomUUID() }] },
      clients: [{ client_id: clientId, redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" }],
      cookies: { keys: [randomUUID()] },
      pkce: { required: () => true },
      findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
      ttl: { AccessToken: 600, Grant: 600, Interaction: 600, Session: 600 },
      features: {
        devInteractions: { enabled: false },
        resourceIndicators: {
          enabled: true,
          getResourceServerInfo: (_, audience) => ({
            audience,
            scope: "mcp:read mcp:write mcp:admin",
            accessTokenFormat: "jwt",
            jwt: { sign: { alg } },
          }),
        },
      },
    });
  }

  async #serve(request, response) {
    if (!request.url.startsWith("/interaction/")) return this.#provider.callback()(request, response);
    const { params } = await this.#provider.interactionDetails(request, response);
    const grant = new this.#provider.Grant({ accountId: "ann", clientId: params.client_id });
    for (const scope of params.scope.split(" ")) {
      if (this.consent.includes(scope)) grant.addResourceScope(params.resource, scope);
      else grant.rejectResourceScope(params.resource, scope);
    }
    await this.#provider.interactionFinished(request, response, {
      login: { accountId: "ann" },
      consent: { grantId: await grant.save() },
    });
  }
}

// The OAuthClientProvider of the official clients.
export class Browser {
  redirectUrl = redirectUrl;
  clientMetadata = { redirect_uris: [redirectUrl] };
  // The query of the page that the client opened last.
  asked;
  #page;
  #kept = {};

  constructor(issuer) {
    this.clientInformation = () => ({ client_id: clientId, issuer });
  }

  tokens = () => this.#kept.tokens;
  saveTokens = (tokens) => void (this.#kept.tokens = tokens);
  codeVerifier = () => this.#kept.verifier;
  saveCodeVerifier = (verifier) => void (this.#kept.verifier = verifier);
  discoveryState = () => this.#kept.discovery;
  saveDiscoveryState = (discovery) => void (this.#kept.discovery = discovery);

  redirectToAuthorization(page) {
    this.#page = page;
    this.asked = Object.fromEntries(page.searchParams);
  }

  // Follows the provider's redirects, and gives the query with which it sends the person back.
  async signIn() {
    const cookies = new Map();
    let page = this.#page;
    for (let step = 0; step < 10; ++step) {
      const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
      const response = await fetch(page, { redirect: "manual", headers: { cookie } });
      for (const line of response.headers.getSetCookie()) cookies.set(...line.split(";")[0].split("="));
      if (!response.headers.has("location")) throw new Error(await response.text());
      page = new URL(response.headers.get("location"), page);
      if (page.href.startsWith(redirectUrl)) return page.searchParams;
    }
    throw new Error("The provider does not stop redirecting.");
  }
}
