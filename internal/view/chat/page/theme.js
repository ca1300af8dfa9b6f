// Stands in for the inspector's theme.js: the theme is the host's.
import { greeting, hear } from './host.js';

/** @param {{theme?: string}} [context] */
function follow(context) {
  if (context?.theme) document.documentElement.dataset.theme = context.theme;
}

export function offerThemes() {
  greeting.then(({ hostContext }) => follow(hostContext));
  hear('ui/notifications/host-context-changed', follow);
}
