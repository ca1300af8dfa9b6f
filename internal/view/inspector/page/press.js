// A click is lost if its button is drawn again between the press and the release, so live updates wait for that.

// A release outside the window is never reported.
const longestPress = 1000;

let released = Promise.resolve();

addEventListener('pointerdown', () => {
  released = new Promise(resolve => {
    setTimeout(resolve, longestPress);
    addEventListener('pointerup', () => setTimeout(resolve), { once: true });
  });
});

export const pressEnded = () => released;
