// Two traces of java/Shop.java, with the JVM's start-up. The second parses a fifth as much.
import { serve, trace } from "./harness.mjs";

export const shop = trace("whole-shop.trail", "metrics", "-Ddb.user=hunter2", "Shop", "1", "open-sesame");
export const briefShop = trace("brief-shop.trail", "metrics", "Shop", "5");
export const [shopUrl, bothShops] = await Promise.all([serve(shop), serve(briefShop, shop)]);
