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
