import { asFailure, type Client } from "../client/client";
import { Store } from "../client/store";
import type { Failure } from "../client/types";
import { type Piece, piecesOf, startsOf } from "./pieces";

/** Enough to find the pauses in. What is played keeps its own rate. */
const ANALYSED_RATE = 8000;

interface Sound {
  wav: Blob;
  starts: number[];
}

/** Reads sentences aloud, fetching each piece while the one before it plays. */
export class Player extends Store {
  /** The number of the sentence being read. */
  at = 0;
  isPaused = false;
  isWaiting = false;
  isOver = false;
  failure?: Failure;
  private readonly audio = new Audio();
  private readonly pieces: Piece[];
  /** The sounds of the present piece and of those beside it. */
  private readonly sounds = new Map<Piece, Promise<Sound>>();
  private readonly stopping = new AbortController();
  private playing?: Piece & Sound;
  /** Counts the jumps, so that one which a later has overtaken plays nothing. */
  private jumps = 0;

  constructor(
    private readonly client: Client,
    private readonly path: string,
    readonly sentences: string[],
  ) {
    super();
    this.pieces = piecesOf(sentences);
    this.audio.addEventListener("timeupdate", () => this.follow());
    this.audio.addEventListener("ended", () => {
      if (this.playing) void this.goTo(this.playing.first + this.playing.sentences.length);
    });
    // The system's media keys pause and play the element itself.
    for (const event of ["pause", "play"]) {
      this.audio.addEventListener(event, () => {
        if (this.playing && !this.audio.ended) this.set({ isPaused: this.audio.paused });
      });
    }
  }

  /** The element stretches time and keeps the pitch, so speed costs no request. */
  set speed(speed: number) {
    this.audio.defaultPlaybackRate = speed;
    this.audio.playbackRate = speed;
  }

  async goTo(sentence: number): Promise<void> {
    const at = Math.max(0, sentence);
    const number = this.pieces.findLastIndex(({ first }) => first <= at);
    const piece = this.pieces[number];
    if (!piece || at >= this.sentences.length) return this.stop();
    const jump = ++this.jumps;
    this.unload();
    this.set({ at, isWaiting: true, failure: undefined });
    for (const known of this.sounds.keys()) {
      if (Math.abs(this.pieces.indexOf(known) - number) > 1) this.sounds.delete(known);
    }
    try {
      const sound = await this.soundOf(piece);
      if (jump !== this.jumps) return;
      this.playing = { ...piece, ...sound };
      this.audio.src = URL.createObjectURL(sound.wav);
      this.audio.currentTime = sound.starts[at - piece.first] ?? 0;
      this.set({ isWaiting: false });
      if (!this.isPaused) this.play();
      const next = this.pieces[number + 1];
      if (next) void this.soundOf(next);
    } catch (error) {
      if (jump === this.jumps) this.set({ failure: asFailure(error), isWaiting: false, isPaused: true });
    }
  }

  /** Pauses or goes on. After a failure, it tries that piece again. */
  toggle(): void {
    this.set({ isPaused: !this.isPaused });
    if (this.isPaused) this.audio.pause();
    else if (this.failure) void this.goTo(this.at);
    else if (this.playing) this.play();
  }

  stop(): void {
    this.jumps += 1;
    this.stopping.abort();
    this.unload();
    this.set({ isOver: true });
  }

  private set(change: Partial<Player>): void {
    Object.assign(this, change);
    this.changed();
  }

  private play(): void {
    this.audio.play().catch((error: DOMException) => {
      // A browser may want a click of its own for the first sound. An abort is only a jump or a pause.
      if (error.name === "NotAllowedError") this.set({ isPaused: true });
      else if (error.name !== "AbortError") this.set({ isPaused: true, failure: asFailure(error) });
    });
  }

  private unload(): void {
    this.playing = undefined;
    URL.revokeObjectURL(this.audio.src);
    this.audio.removeAttribute("src");
    this.audio.load();
  }

  private follow(): void {
    if (!this.playing) return;
    // A seek lands on a sample, which may be just before the time that was asked for.
    const now = this.audio.currentTime + 0.01;
    const at = this.playing.first + this.playing.starts.findLastIndex((start) => start <= now);
    if (at !== this.at) this.set({ at });
  }

  private soundOf(piece: Piece): Promise<Sound> {
    const sound = this.sounds.get(piece) ?? this.fetch(piece);
    this.sounds.set(piece, sound);
    sound.catch(() => this.sounds.delete(piece));
    return sound;
  }

  private async fetch({ sentences }: Piece): Promise<Sound> {
    // A line end makes a voice pause after a heading or an item, which has no full stop.
    const request = { path: this.path, text: sentences.join("\n") };
    const said = await this.client.call("say", request, this.stopping.signal);
    const bytes = Uint8Array.from(atob(said.wav), (byte) => byte.charCodeAt(0));
    const wav = new Blob([bytes], { type: "audio/wav" });
    const decoded = await new OfflineAudioContext(1, 1, ANALYSED_RATE).decodeAudioData(bytes.buffer);
    return { wav, starts: startsOf(sentences, decoded.getChannelData(0), ANALYSED_RATE) };
  }
}
