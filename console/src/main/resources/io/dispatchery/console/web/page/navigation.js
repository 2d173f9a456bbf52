// The address's fragment holds the page with its filters and zoom, so that Back, a reload and a link all keep the place.

/** The address of a page of the console. It leaves out the parameters that are empty. */
export function route(page, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => (value ?? '') !== '')).toString();
  return `#/${page}${query && '?'}${query}`;
}

export function current() {
  const [, name, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { name: name || 'jobs', parameters: Object.fromEntries(new URLSearchParams(query)) };
}

/** The address of this page with some parameters changed. */
export const here = (changes) => route(current().name, { ...current().parameters, ...changes });

export function go(changes) {
  location.hash = here(changes);
}

/** Shows the page again when its address or one of its filters changes. A filter is named after its parameter. */
export function watchNavigation(show) {
  const scrolls = new Map();
  const identity = () => route(current().name, { id: current().parameters.id });
  // Each entry of the browser's history gets a number, under which its scroll position is kept.
  const enter = () => {
    if (!history.state) history.replaceState(Math.random(), '');
    return { entry: history.state, page: identity() };
  };
  let shown = enter();
  history.scrollRestoration = 'manual';
  addEventListener('hashchange', async () => {
    const left = shown;
    scrolls.set(left.entry, scrollY);
    shown = enter();
    const scroll = scrolls.get(shown.entry) ?? (shown.page === left.page ? scrollY : 0);
    // A refresh leaves alone the filter that has the focus.
    if (document.activeElement.name) document.activeElement.blur();
    await show();
    scrollTo(0, scroll);
  });
  addEventListener('input', ({ target }) => {
    if (!target.validity.valid) return;
    history.replaceState(history.state, '', here({ [target.name]: target.value, skip: null }));
    show();
  });
}
