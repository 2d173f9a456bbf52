// Shows the data-tip of the element that the pointer is on, or that the keyboard has reached.

const tip = document.querySelector('#tip');

function showTip(element, x, y) {
  const text = element.closest?.('[data-tip]')?.dataset.tip;
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = `${Math.max(0, Math.min(x, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.max(0, Math.min(y, innerHeight - tip.offsetHeight - 8))}px`;
}

export function watchTips() {
  addEventListener('pointermove', (event) => showTip(event.target, event.clientX + 14, event.clientY + 16));
  addEventListener('focusin', ({ target }) => {
    const { left, bottom } = target.getBoundingClientRect();
    if (target.matches(':focus-visible')) showTip(target, left + 8, bottom + 6);
  });
  for (const type of ['hashchange', 'focusout']) addEventListener(type, () => { tip.hidden = true; });
}
