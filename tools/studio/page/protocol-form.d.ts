import "./protocol";

declare module "./protocol" {
  interface Param {
    /** It takes no "$key". */
    literal?: boolean;
  }
}
