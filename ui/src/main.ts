import "./lib/repair-language";
import "@fontsource-variable/inter";
import "./styles/tokens.css";
import "./styles/base.css";

import { mount } from "svelte";

import { daemon } from "./api/daemon.svelte";
import App from "./app/App.svelte";

void daemon.follow();
mount(App, { target: document.body });
