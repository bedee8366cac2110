import { type JSX, render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call } from "./api";
import { useLoad } from "./hooks";
import { NetworkPage } from "./network/NetworkPage";
import { Home } from "./queue/Home";
import { JobPage } from "./queue/JobPage";
import { useRoute } from "./route";
import { getToken, REFUSED, setToken, takeTokenFromAddress } from "./token";
import type { NetworkSummary, Page, Server } from "./types";
import { Header, Problem, Waiting } from "./widgets";
import "./base.css";
import "./network/network.css";
import "./queue/queue.css";

function SignIn({ refused, onToken }: { refused: boolean; onToken: () => void }): JSX.Element {
  const [text, setText] = useState("");
  const submit = (event: Event): void => {
    event.preventDefault();
    setToken(text);
    onToken();
  };
  return (
    <>
      <Header home />
      <form class="card sign-in" onSubmit={submit}>
        <h1>This server needs its token</h1>
        <p class="hint">
          Whoever runs <code>kincc serve</code> has it, in the file <code>token</code> of the state
          folder. <code>kincc view</code> prints an address that holds it.
        </p>
        <input
          type="password"
          aria-label="Token"
          required
          autofocus
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <Problem cause={refused ? "The server did not accept that token." : null} />
        <button class="primary">Continue</button>
      </form>
    </>
  );
}

function Pages(): JSX.Element {
  const route = useRoute();
  const { value, error } = useLoad(async (signal) => {
    const server = await call<Server>(["server"], { signal });
    if (server.mode === "serve") return { server };
    const networks = await call<Page<NetworkSummary>>(["networks"], { signal });
    return { server, only: networks.items[0]?.id };
  }, null);
  if (!value) {
    return (
      <>
        <Header home />
        <main class="page">
          {error ? <Problem cause={error} /> : <Waiting>Connecting…</Waiting>}
        </main>
      </>
    );
  }
  const network = value.only ?? route.get("network");
  const job = route.get("job");
  if (network) return <NetworkPage key={network} id={network} route={route} served={!value.only} />;
  if (job) return <JobPage key={job} id={job} />;
  return <Home server={value.server} />;
}

function App(): JSX.Element {
  const [state, setState] = useState(getToken() === null ? "absent" : "held");
  useEffect(() => {
    const refuse = (): void => {
      setToken(null);
      setState("refused");
    };
    addEventListener(REFUSED, refuse);
    return () => removeEventListener(REFUSED, refuse);
  }, []);
  if (state === "held") return <Pages />;
  return <SignIn refused={state === "refused"} onToken={() => setState("held")} />;
}

takeTokenFromAddress();
addEventListener("hashchange", () => {
  if (takeTokenFromAddress()) location.reload();
});
// A file that misses its drop zone would replace the page.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}
render(<App />, document.getElementById("app") ?? document.body);
