import { createSubscriber } from "svelte/reactivity";

const subscribe = createSubscriber((update) => {
  const timer = setInterval(update, 1000);
  return () => clearInterval(timer);
});

/** The time. Markup that reads it is drawn again each second. */
export function now(): number {
  subscribe();
  return Date.now();
}
