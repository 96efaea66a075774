import { afterTyping } from "../lib/timing.js";
import { replace } from "../lib/versions.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/feedback.js";
import { field, listOf, textArea } from "../ui/forms.js";
import { muted } from "../ui/layout.js";
import { timeZoneField } from "../ui/pickers.js";
import { formPreview } from "../ui/preview.js";
import { conflictNotice, mergedList } from "./conflict.js";
import { consequencesOf } from "./consequences.js";

/**
 * Edits an environment's time zone and holidays.
 * @param {import("./environment.js").Version} version
 * @param {import("../lib/versions.js").Conflict<Api.Environment>} [conflict] that the last try met
 */
export function editCalendar(version, conflict) {
  const before = version.value;
  const shown = conflict?.draft ?? before;
  const zone = timeZoneField(shown.timeZone);
  const dates = textArea("holidays", shown.holidays ?? [], { placeholder: "2027-12-25" });

  /** A field that was never set stays so, and only an empty list clears the holidays. */
  function edited() {
    const timeZone = zone.control.value.trim();
    const holidays = listOf(dates.value) ?? [];
    return {
      ...before,
      timeZone: timeZone === "UTC" && !before.timeZone ? undefined : timeZone,
      holidays: holidays.length === 0 && !before.holidays ? undefined : holidays,
    };
  }

  async function submit() {
    const mine = edited();
    const met = await replace(version, mine);
    if (met) {
      const holidays = mergedList(before.holidays, mine.holidays, met.latest.value.holidays);
      return editCalendar(met.latest, { ...met, draft: { ...met.draft, holidays } });
    }
    toast(`Environment ${before.id} is saved.`);
  }

  const effect = formPreview(edited, async (to) =>
    to.timeZone !== "" && (to.holidays ?? []).every((date) => /^\d{4}-\d\d-\d\d$/.test(date))
      ? consequencesOf({ action: "CHANGE_ENVIRONMENT", environment: before.id, to })
      : muted("What this changes will appear here once the time zone and the dates are complete."),
  );
  openDialog(
    { title: `Time zone and holidays of ${before.id}`, confirm: "Save", submit },
    conflict && conflictNotice(conflict),
    zone,
    field("Holidays", dates, "One date on each line. On a holiday, only windows for holidays or for every day open."),
    effect,
  ).addEventListener("input", afterTyping(effect.reload));
}
