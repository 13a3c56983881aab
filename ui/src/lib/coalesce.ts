/** Runs `work` at once when asked. All requests during a run, or the pause after it, become one more run. */
export function coalesce(pauseMs: number, work: () => Promise<void>): () => void {
  let isRunning = false;
  let isWanted = false;
  const drain = async () => {
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await work();
        await new Promise((resolve) => setTimeout(resolve, pauseMs));
      }
    } finally {
      isRunning = false;
    }
  };
  return () => {
    isWanted = true;
    if (!isRunning) void drain();
  };
}
