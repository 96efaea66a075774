// What the console reads of the REST API's answers. The gateway's openapi.yaml is the reference.
export {};

declare global {
  namespace Api {
    type Page<T> = { items: T[]; next: string | null };
    type Profile = string | { base?: string; name?: string; architecture?: string };
    type Strength = { keyBits: number; tagBits: number };

    type Owners = string[] | "*";
    type Caller = { actor: string; scopes: string[]; owners?: Owners; ttlSeconds?: number; session?: boolean };
    type Health = { status: string; components: Record<string, { status: string }> };
    type Summary = Record<"environments" | "channels" | "devices" | "devicesWithCredentials" | "activeKeys", number>;
    type Token = {
      id: string;
      name: string;
      scopes: string[];
      owners?: Owners;
      createdAt: string;
      createdBy: string;
      token?: string;
    };
    type Event = {
      id: number;
      time: string;
      type: string;
      code: string;
      actor: string;
      device: string | null;
      channel: string | null;
      keyId: number | null;
      suite: string | null;
      detail: string;
    };

    type Retained = { topic: string; writer: string | null; bytes: number; storedAt: string; expiresAt: string | null };
    type Session = {
      device: string;
      clientId: string;
      connected: boolean;
      awaySince: string | null;
      filters: string[];
      queuedMessages: number;
      queuedBytes: number;
    };

    type Environment = { id: string; type: string; timeZone?: string; holidays?: string[] };
    type Kind = "group" | "user" | "device";
    type Holder = Uppercase<Kind>;
    type Window = { days?: string[]; from: string; to: string };
    type Afterwards = { level: string; source: "STANDING" | "OWNER" | "GROUP" | "NONE" };
    type Stay = { id: string; level: string; during?: Window[]; ttlSeconds?: number; afterwards?: Afterwards };
    type PlacedLevel = {
      environment: string;
      kind: Holder;
      id: string;
      level: string;
      during?: Window[];
      endsAt: string | null;
    };
    type Group = { id: string; users: string[] };
    type GroupSummary = { id: string; userCount: number; levels: PlacedLevel[] };
    type Period = { from: string; to: string; level: string; kind: Holder; id: string };
    type Day = { date: string; day: string; periods: Period[] };
    type Week = { environment: string; timeZone: string; levels: PlacedLevel[]; days: Day[] };
    type Level = {
      environment: string;
      level: string;
      during: Window[] | null;
      setFor: Holder;
      setForId: string;
      endsAt: string | null;
      afterwards: Afterwards | null;
      suites: string[];
    };
    type Device = { id: string; profile: Profile; owner?: string; suites?: string[] };
    type Standing = { id: string; profile: Profile; owner: string | null; hasCredentials: boolean; levels: Level[] };
    type Standings = Page<Standing> & { total: number; byLevel: Record<string, number> | null };
    type Channel = {
      id: string;
      environment: string;
      topic: string;
      except?: string[];
      kind: string;
      write: string;
      read: string;
      protectAs?: string;
      writers?: string[];
      readers?: string[];
      suites?: string[];
      proveWriter: boolean;
    };
    type Proof = { form: "PLAIN" | "PROVEN" | "SIGNED"; slots: number; bytes: number; why: string };
    type ChannelProof = Proof & { suite: string; writer: string; activeKeys: number };
    type Clients = Page<{ device: string; state: string; roles: string[] }> & {
      total: number;
      byState: Record<string, number>;
    };
    type ChannelPreview = Record<"keysRetired" | "keysRevoked", number> & {
      rights: Omit<RightsPreview, "keysRetired" | "keysRevoked">;
      warnings: string[];
      proofs: ChannelProof[];
    };
    type Right = {
      device: string;
      channel: string;
      environment: string;
      topic: string;
      level: string;
      write: boolean;
      read: boolean;
      suite: string | null;
    };
    type RightsPreview = Page<{ device: string; channel: string; role: string; change: string }> &
      Record<"rightsLost" | "rightsGained" | "keysRetired" | "keysRevoked", number> & {
        afterwards?: Afterwards | null;
        removals?: { detail: string }[];
        warnings?: string[];
      };
    type Obstacle = { check: string; problem: string; mend: string };
    type Access = {
      channel: string | null;
      suite: string | null;
      proof: Proof | null;
      why: string;
      levelSource: PlacedLevel | null;
      writeObstacle: Obstacle | null;
      readObstacle: Obstacle | null;
      lastRefusal: Event | null;
    };

    type Suite = Strength & { id: string; standard: boolean };
    type BuiltInProfile = { id: string; profile: { name: string } };
    type Policy = {
      preset: string;
      minimum: Record<string, Record<string, Strength>>;
      deny: string[];
      pins: Record<string, string>;
    };
    type PolicyVersion = {
      version: number;
      savedAt: string | null;
      actor: string | null;
      rollbackOf: number | null;
      policy: Policy;
    };
    type PolicyRow = { profile: string; environment: string; level: string; suite?: string; why: string };
    type PolicyEffect = {
      device: string;
      channel: string;
      role: string;
      before: string | null;
      after: string | null;
      lockedOut: boolean;
    };
    type PolicyPreview = Page<PolicyEffect> & { devicesChanged: number; devicesLockedOut: number };

    type Citation = { figure: string; grade: string; source: string; locator: string; implementation: string };
    type Candidate = { suite: string; possible: boolean; reason: string; grade?: string; evidence?: Citation[] };
    type Selection = Strength & {
      suite: string;
      why: string;
      grade: string;
      minimum: Strength;
      objective: string;
      bytes: number;
      envelopeBytes: number;
      assumptions: string[];
      radio?: Citation;
      batteryLife?: { summary: string; assumptions?: string[] };
      sources: { source: string; citation: string; url?: string; caveat: string }[];
      candidates: Candidate[];
    };
    type Cost = {
      suite: string;
      grade: string;
      cipher: number;
      radio: number;
      bySize: { bytes: number; cost: number; cipher: number }[];
    };
    type Series = {
      measure: "time" | "energy" | "relativeTime" | "memory";
      source: string;
      platform: string;
      suites: Cost[];
    };
    type Calibration = { kind: string; id: string; ranks: boolean };
    type Costs = {
      calibrations: Calibration[];
      bytes: number;
      choices: { bytes: number; suite: string }[];
      series: Series[];
    };
  }
}
