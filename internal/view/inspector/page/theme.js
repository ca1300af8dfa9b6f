import { byId } from './dom.js';

const themes = ['auto', 'light', 'dark'], key = 'planstep-theme';

function apply(theme) {
  document.documentElement.dataset.theme = theme;
  byId('theme').textContent = `Theme: ${theme}`;
}

export function offerThemes() {
  apply(localStorage.getItem(key) ?? 'auto');
  byId('theme').addEventListener('click', () => {
    const next = themes[(themes.indexOf(document.documentElement.dataset.theme) + 1) % themes.length];
    localStorage.setItem(key, next);
    apply(next);
  });
}
