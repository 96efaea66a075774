import { expect, test } from "./support/fixtures.js";

const NIGHTS = { days: ["fri"], from: "22:00", to: "06:00" };
const DOOR = { environment: "depot", topic: "depot/#", kind: "events", write: "BASIC", read: "BASIC" };

/** Three days from now, so that a window on it is closed while the tests run. */
const LATER = String(["sun", "mon", "tue", "wed", "thu", "fri", "sat"][(new Date().getUTCDay() + 3) % 7]);
const CLOSED = [{ days: [LATER], from: "08:00", to: "12:00" }];

test.beforeEach(async ({ site }) => {
  await site.call("PUT", "environments/depot", { type: "PRIVATE", timeZone: "Asia/Tokyo" });
  await site.call("PUT", "devices/kit-phone", { profile: "redmi-note-3", owner: "kit" });
  await site.call("POST", "devices/kit-phone/credentials");
  await site.call("PUT", "channels/door", DOOR);
});

test.afterEach(async ({ site, operator }) => {
  await operator.leave();
  for (const route of ["channels/door", "devices/kit-phone", "groups/guards", "environments/depot"]) {
    await site.call("DELETE", route);
  }
});

test("a group is made, given a level, edited beside someone else, and deleted", async ({ site, operator, page }) => {
  [404, 412].forEach((status) => operator.expectFailure(status));
  await operator.signIn(site, "groups");
  await operator.press("Add a group");
  await operator.fill({ Id: "guards", Members: "kit, lou" });
  await expect(operator.dialog).toContainText("No device is owned by lou.");
  await operator.press("Save");
  await expect(page).toHaveTitle("guards · PRISEC");

  await operator.visit("environments/depot");
  await operator.press("Set a group’s level");
  await operator.dialog.waitFor();
  await operator.fill({ Group: "guards", Level: "Basic" });
  await expect(operator.dialog).toContainText("kit-phone will be able to read door.");
  await operator.press("Set level");
  await operator.row("kit-phone").getByRole("link", { name: "guards" }).click();

  await operator.press("Edit members");
  await operator.fill({ Members: "lou\nmax" });
  await site.call("PUT", "groups/guards", { users: ["kit", "lou", "ned"] });
  await operator.press("Review");
  await expect(operator.dialog).toContainText("To be removed: kit.");
  await expect(operator.dialog).toContainText("kit-phone will no longer read door.");
  await operator.press("Save");
  await expect(page.getByRole("alert")).toContainText("They added ned.");
  await operator.expectAccessible();
  await operator.reviewAndSave();
  await expect(page.getByText("Group guards is saved.")).toBeVisible();
  expect((await site.call("GET", "groups/guards")).users).toEqual(["lou", "max", "ned"]);

  await operator.visit("groups?user=kit");
  await expect(page.getByText("In no group")).toBeVisible();
  await operator.fill({ Member: "ned" });
  await expect(operator.row("guards")).toContainText("Basic in depot");
  await operator.expectAccessible();

  await site.call("PUT", "groups/guards", { users: ["kit"] });
  await operator.visit("groups/guards");
  await operator.press("Delete");
  await expect(operator.dialog).toContainText("kit-phone will no longer read door.");
  await operator.press("Delete");
  await expect(page.getByText("No groups yet")).toBeVisible();
});

test("hours are kept, edited and shown as not counting", async ({ site, operator, page }) => {
  const level = () => site.call("GET", "environments/depot/devices/kit-phone");
  await site.call("PUT", "groups/guards", { users: ["kit"] });
  await site.call("PUT", "environments/depot/groups/guards", { level: "GUEST" });
  await site.call("PUT", "environments/depot/users/kit", { level: "ADMIN", during: CLOSED });
  await site.call("PUT", "environments/depot/devices/kit-phone", { level: "BASIC", during: CLOSED });
  await operator.signIn(site, "environments/depot");
  await expect(operator.row("When they leave")).toContainText("08:00–12:00Not counting now");
  await operator.press("Set a user’s level");
  await operator.fill({ User: "kit" });
  await expect(operator.dialog).toContainText(/Set at present: Admin \(\w+ 08:00–12:00\)\./);
  await expect(operator.dialog).toContainText(
    /The old hours, \w+ 08:00–12:00, are dropped. The new level counts at all hours/,
  );

  await operator.visit("devices/kit-phone");
  await expect(operator.row("Group guards")).toContainText(/Guest.*Not counting nowIts own: Basic/);
  await operator.press("Change in depot");
  await operator.fill({ Level: "Advanced" });
  await operator.press("Set level");
  await expect(page.getByText(/^kit-phone is Advanced in depot during/)).toBeVisible();
  expect(await level()).toMatchObject({ level: "ADVANCED", during: CLOSED });

  await operator.press("Change in depot");
  await operator.press("Remove window 1");
  await operator.press("Add a window");
  await operator.fill({ From: "22:00", To: "6:00" });
  await expect(operator.dialog).toContainText("the next day");
  await operator.press("Add a window");
  const second = page.getByRole("group", { name: "Window 2" });
  for (const day of ["Mon", "Tue", "Wed", "Thu", "Fri"]) {
    await second.getByLabel(day).uncheck();
  }
  await expect(operator.dialog).toContainText("What this changes will appear here.");
  await second.getByLabel("Holiday").check();
  await second.getByLabel("To", { exact: true }).fill("24:00");
  await operator.expectAccessible();
  await operator.press("Set level");
  await expect(page.getByText("in depot during Mon–Fri 22:00–06:00 the next day; Holidays 08:00–24:00.")).toBeVisible();
  expect((await level()).during).toEqual([
    { days: ["mon", "tue", "wed", "thu", "fri"], from: "22:00", to: "06:00" },
    { days: ["holiday"], from: "08:00", to: "24:00" },
  ]);
});

test("a level outside its hours says what counts, and what a change will not do", async ({ site, operator, page }) => {
  await site.call("PUT", "groups/guards", { users: ["kit"] });
  await site.call("PUT", "environments/depot/groups/guards", {
    level: "BASIC",
    during: [{ from: "00:00", to: "24:00" }],
  });
  await site.call("PUT", "environments/depot/users/kit", { level: "ADMIN" });
  await site.call("PUT", "environments/depot/users/kit", { level: "GUEST", during: CLOSED, ttlSeconds: 3600 });
  await site.call("PUT", "environments/depot/devices/kit-phone", { level: "BASIC", during: CLOSED });
  await operator.signIn(site, "environments/depot");
  await expect(operator.row("Not counting now")).toContainText("Admin (the standing level) counts now");

  await operator.visit("devices/kit-phone");
  await expect(operator.row("Its owner’s")).toContainText(/Overridden nowGroup guards: Basic.*Not counting nowIts own/);
  await operator.press("Change in depot");
  await expect(operator.dialog.getByText("The times are in Asia/Tokyo, the time zone of depot.")).toBeVisible();
  await operator.fill({ "For how long": "1 hour" });
  await expect(operator.dialog).toContainText("This level will never count");
  await operator.expectAccessible();
  await operator.fill({ "For how long": "1 week" });
  await expect(operator.dialog).toContainText("This level will not count until its hours begin.");
  await operator.press("Remove window 1");
  await expect(operator.dialog).not.toContainText("remove its windows");
  await expect(page.getByText("The times are in")).toBeHidden();

  await site.call("PUT", "environments/depot/groups/guards", { level: "BASIC", during: CLOSED });
  await operator.visit("groups/guards");
  await operator.press("Delete");
  await expect(operator.dialog).toContainText("only of this moment. Rights at other hours may change.");
});

test("a week and a question about another time follow the holidays", async ({ site, operator, page }) => {
  operator.expectFailure(412);
  await site.call("PUT", "groups/guards", { users: ["kit"] });
  const during = [NIGHTS, { days: ["holiday"], from: "00:00", to: "24:00" }];
  await site.call("PUT", "environments/depot/groups/guards", { level: "BASIC", during });
  await site.call("PUT", "environments/depot", { type: "PRIVATE", timeZone: "Europe/Lisbon" });
  const [{ days }] = (await site.call("GET", "users/kit/week")).items;
  const holiday = new Date(Date.parse(days[3].date) + 7 * 86_400_000).toISOString().slice(0, 10);

  await operator.signIn(site, "environments/depot");
  await operator.press("Edit time zone and holidays");
  await operator.fill({ "Time zone": "Europe/London", Holidays: holiday });
  await site.call("PUT", "environments/depot", { type: "PRIVATE", holidays: ["2001-12-25"] });
  await operator.press("Save");
  await expect(page.getByRole("alert")).toContainText("They set holidays to 2001-12-25.");
  await operator.expectAccessible();
  await operator.press("Save");
  await expect(page.getByText("Environment depot is saved.")).toBeVisible();
  const saved = { timeZone: "Europe/London", holidays: ["2001-12-25", holiday] };
  expect(await site.call("GET", "environments/depot")).toMatchObject(saved);

  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 360, height: 800 });
  await operator.visit("users/kit");
  const week = page.getByRole("list", { name: "The week in depot" }).getByRole("listitem");
  await expect(week.filter({ hasText: "Fri" })).toContainText("22:00–24:00 Basic from group guards");
  await expect(week.filter({ hasText: "Holiday" })).toHaveCount(0);
  await operator.press("Next week");
  await expect(week.filter({ hasText: "Holiday" })).toContainText("All day Basic");
  await operator.expectAccessible();

  // 2 January 2100 is a Saturday.
  await operator.visit("channels/door?role=READER&at=2100-01-02T03:00");
  await expect(operator.row("Yes")).toContainText("kit-phone");
  await operator.fill({ "At (optional)": "2100-01-03T03:00" });
  await expect(page.getByText("No device can read it on Sun 3 Jan 2100 at 03:00.")).toBeVisible();

  await operator.visit("devices/kit-phone");
  await operator.fill({ Topic: "depot/gate", "At (optional)": "2100-01-02T03:00" });
  await operator.press("Check");
  await expect(page.getByText("Group guards has the level that counts: Basic")).toBeVisible();
  await operator.fill({ "At (optional)": "2100-01-03T03:00" });
  await operator.press("Check");
  await expect(page.getByText("It cannot read.")).toBeVisible();
  await operator.expectAccessible();
});

test("a channel's exceptions are kept and edited, and its lists name groups", async ({ site, operator, page }) => {
  await site.call("PUT", "groups/guards", { users: ["kit"] });
  await site.call("PUT", "channels/door", { ...DOOR, except: ["depot/a, b/#"] });
  await operator.signIn(site, "channels/door");
  await operator.press("Edit");
  await page.getByText("Restrictions").click();
  await operator.fill({ "Only these readers": "kit, group: guards" });
  await operator.reviewAndSave();
  await expect(page.getByRole("link", { name: "guards" })).toHaveAttribute("href", "#/groups/guards");
  expect((await site.call("GET", "channels/door")).except).toEqual(["depot/a, b/#"]);

  await operator.press("Edit");
  await operator.dialog.waitFor();
  await operator.fill({ Exceptions: "depot/a, b/#\ndepot/{path}/set" });
  await operator.reviewAndSave();
  await expect(page.getByRole("definition").filter({ hasText: "depot/a, b/#" })).toContainText("depot/{path}/set");

  await operator.press("Edit");
  await operator.dialog.waitFor();
  await operator.fill({ Exceptions: "" });
  await operator.reviewAndSave();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(await site.call("GET", "channels/door")).not.toHaveProperty("except");
});

test("the browser and the gateway agree on when hours are open", async ({ site, operator, page }) => {
  // The clocks go back from 02:00 to 01:00 on Sunday 28 October 2040, and the Monday after is a holiday.
  const environment = { type: "PRIVATE", timeZone: "Europe/Lisbon", holidays: ["2040-10-29"] };
  const during = [
    { days: ["sat"], from: "22:00", to: "01:30" },
    { days: ["sun"], from: "23:00", to: "02:00" },
    { days: ["mon"], from: "08:00", to: "24:00" },
  ];
  await site.call("PUT", "environments/depot", environment);
  await site.call("PUT", "environments/depot/users/kit", { level: "BASIC", during });
  const times = ["27T20:59", "27T21:00", "28T00:29", "28T00:30", "28T01:15", "29T01:59", "29T02:00", "29T09:00"].map(
    (time) => `2040-10-${time}:00Z`,
  );
  const byGateway = [];
  for (const at of times) {
    byGateway.push((await site.call("GET", `devices/kit-phone/access?topic=depot/gate&at=${at}`)).read);
  }
  await operator.signIn(site, "tokens");
  await operator.settled();

  const byBrowser = await page.evaluate(
    async (given) => {
      const [{ setClock }, { isWithinHours }] = await Promise.all(given.modules.map((name) => import(name)));
      return given.times.map((time) => {
        setClock(time.replace(":00Z", ":30Z"));
        return isWithinHours(given.during, given.environment);
      });
    },
    { modules: ["clock", "hours"].map((name) => `${site.url}/console/lib/${name}.js`), times, during, environment },
  );

  expect(byGateway).toEqual([false, true, true, false, false, true, false, false]);
  expect(byBrowser).toEqual(byGateway);
});
