/** @param {HTMLElement} place */
export function mount(place) {
  place.hidden = true;
}
