// Made-up people, and the browser's own lists of countries and time zones.

const FIRST_NAMES = "Ada Bruno Chen Dara Elif Farid Greta Hugo Imani Jonas".split(" ");
const LAST_NAMES = "Abara Berg Costa Dubois Eriksen Fischer Garcia Haddad Ito Jensen".split(" ");
const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];

export const PEOPLE = FIRST_NAMES.flatMap((first) => LAST_NAMES.map((last) => `${first} ${last}`));

const regions = new Intl.DisplayNames("en", { type: "region", fallback: "none" });
const regionNames = LETTERS.flatMap((first) => LETTERS.map((second) => regions.of(first + second)));
export const COUNTRIES = [...new Set(regionNames.filter(Boolean))].sort();

export const TIME_ZONES = Intl.supportedValuesOf("timeZone");
