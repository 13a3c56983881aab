import { webAddress } from "./web-address";

/** A server's link never navigates the window. It opens in the browser, once the user has seen where it leads. */
class Links {
  asked = $state.raw<{ url: string; settle: (wasOpened: boolean) => void }>();

  /** Whether the user had it opened. */
  offer(link: string): Promise<boolean> {
    const url = webAddress(link);
    if (!url || this.asked) return Promise.resolve(false);
    return new Promise((resolve) => {
      const settle = (wasOpened: boolean) => {
        this.asked = undefined;
        resolve(wasOpened);
      };
      this.asked = { url, settle };
    });
  }
}

export const links = new Links();
