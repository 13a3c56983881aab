import { eventually } from "../../support/wait.mjs";

/** Repeats `check` until it no longer throws, and gives its result. At the deadline its last error stands. */
export async function passes(check) {
  let last;
  const look = async () => {
    try {
      return { result: await check() };
    } catch (error) {
      last = error;
    }
  };
  const passed = await eventually("a check to pass", look).catch(() => Promise.reject(last));
  return passed.result;
}
