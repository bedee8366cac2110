import { type JSX, render } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { call } from "./api";
import { useLoad } from "./hooks";
import { NetworkPage } from "./network/NetworkPage";
import { FilePage } from "./queue/Files";
import { Home } from "./queue/Home";
import { JobPage } from "./queue/JobPage";
import { useRoute } from "./route";
import { CHANGED, getToken, REFUSED, setToken, takeTokenFromAddress } from "./token";
import type { NetworkSummary, Page, Server } from "./types";
import { Failure, Header, Problem, Waiting } from "./widgets";
import "./base.css";
import "./modules/modules.css";
import "./network/network.css";
import "./queue/queue.css";

const NOT_ACCEPTED =
  "The server did not accept this browser's token. Each run of kincc view has a new one.";

function SignIn({ refused }: { refused: boolean }): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  const submit = (event: Event): void => {
    event.preventDefault();
    setToken(field.current?.value ?? "");
  };
  return (
    <>
      <Header home />
      <form class="card sign-in" onSubmit={submit}>
        <h1>Sign in</h1>
        <p class="hint">
          Paste the address that <code>kincc view</code> printed. For <code>kincc serve</code>,
          paste the token; whoever runs the server has it, in the file <code>token</code> of its
          state folder.
        </p>
        <input
          type="password"
          aria-label="Token"
          placeholder="Address or token"
          required
          autofocus
          ref={field}
        />
        <Problem cause={refused ? NOT_ACCEPTED : null} />
        <button class="primary">Continue</button>
      </form>
    </>
  );
}

function Pages(): JSX.Element {
  const route = useRoute();
  const loaded = useLoad(async (signal) => {
    const server = await call<Server>(["server"], { signal });
    if (server.mode === "serve") return { server };
    const networks = await call<Page<NetworkSummary>>(["networks"], { signal });
    return { server, only: networks.items[0]?.id };
  }, null);
  const { value } = loaded;
  if (!value) {
    return (
      <>
        <Header home />
        <main class="page">
          {loaded.error ? <Failure of={loaded} /> : <Waiting>Connecting…</Waiting>}
        </main>
      </>
    );
  }
  const network = value.only ?? route.get("network");
  const [job, file] = [route.get("job"), route.get("file")];
  if (network) return <NetworkPage key={network} id={network} route={route} served={!value.only} />;
  if (job && file) return <FilePage job={job} file={file} />;
  if (job) return <JobPage key={job} id={job} />;
  return <Home server={value.server} again={route.get("again")} />;
}

function App(): JSX.Element {
  const [{ token, refused }, setState] = useState({ token: getToken(), refused: false });
  useEffect(() => {
    const update = ({ type }: Event): void =>
      setState({ token: getToken(), refused: type === REFUSED });
    const types = [CHANGED, REFUSED];
    for (const type of types) addEventListener(type, update);
    return () => types.forEach((type) => removeEventListener(type, update));
  }, []);
  return token === null || refused ? <SignIn refused={refused} /> : <Pages key={token} />;
}

takeTokenFromAddress();
addEventListener("hashchange", ({ oldURL }) => {
  if (oldURL) takeTokenFromAddress(new URL(oldURL).hash);
});
// A file that misses its drop zone would replace the page.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}
render(<App />, document.getElementById("app") ?? document.body);
