// What the console reads about devices' status and enrolment, tokens' use and the trail's verification.
export {};

declare global {
  namespace Api {
    type Attention = "SILENT" | "NEVER_SEEN" | "FAILING_LOGINS" | "LOW_BATTERY";
    type Status = {
      lastSeen: string | null;
      connected: boolean | null;
      lastFailedLogin: string | null;
      battery: number | null;
      attention: Attention[];
      lastRefusal?: Event | null;
    };
    type StandingsWithStatus = Page<Standing & { status: Status }> & { total: number };
    type StatusSummary = Summary & { devicesConnected: number | null; attention: Partial<Record<Attention, number>> };

    type EditedDevice = Device & { profileReported?: boolean };
    type Link = {
      number: number;
      suite: string;
      declaredSuites: string[] | null;
      implementation: string | null;
      next: { number: number; suite: string } | null;
    };
    type Enrolment = {
      device: string;
      state: "OPEN" | "EXPIRED" | "CANCELLED" | "UNCONFIRMED" | "COMPLETE";
      issuedBy: string;
      issuedAt: string;
      expiresAt: string;
      usedAt: string | null;
      usedFrom: string | null;
      number: number | null;
    };
    type IssuedCode = Enrolment & {
      code: string;
      url: string;
      fingerprint: string | null;
      invitation: string;
      qrCode: string[];
    };

    type ListedToken = Token & {
      expiresAt?: string | null;
      ttlSeconds?: number | null;
      lastUsedAt?: string | null;
      session?: boolean;
    };
    type Verdict = { intact: true } | { intact: false; event: number; problem: string; detail: string };
  }
}
