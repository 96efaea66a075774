/**
 * Runs a task again and again, never two at once, and not while the tab is hidden.
 * @param {number} pauseMillis
 * @param {AbortSignal} until
 * @param {() => Promise<unknown>} task
 */
export async function repeat(pauseMillis, until, task) {
  const pause = () => new Promise((resolve) => setTimeout(resolve, pauseMillis));
  for (await pause(); !until.aborted; await pause()) {
    if (!document.hidden) {
      await task();
    }
  }
}

/**
 * Makes a listener that runs the task once typing has paused, unless the element has left the page by then.
 * @param {() => unknown} task
 */
export function afterTyping(task) {
  let timer = 0;
  return (/** @type {Event} */ { currentTarget }) => {
    clearTimeout(timer);
    timer = window.setTimeout(() => currentTarget instanceof Node && currentTarget.isConnected && task(), 200);
  };
}
