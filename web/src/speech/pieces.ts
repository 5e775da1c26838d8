/** Which sentences share a request, and when each begins in the sound that comes back. */

import { LONGEST_SENTENCE } from "./sentences";

/** The first piece is short, so that the voice starts soon. Each next one may be twice as long. */
const FIRST_PIECE = 100;
/** How long a pause between sentences is, and how far from the estimate one is looked for, in seconds. */
const PAUSE = 0.3;
const REACH = 1.5;
const FRAMES_A_SECOND = 50;

export interface Piece {
  /** The number of its first sentence in the note. */
  first: number;
  sentences: string[];
}

/** Providers allow few requests a minute, so a request for each sentence would soon be refused. */
export function piecesOf(sentences: string[]): Piece[] {
  const pieces: Piece[] = [];
  let room = 0;
  for (const [first, sentence] of sentences.entries()) {
    if (sentence.length > room) {
      room = Math.min(LONGEST_SENTENCE, FIRST_PIECE * 2 ** pieces.length);
      pieces.push({ first, sentences: [] });
    }
    pieces.at(-1)?.sentences.push(sentence);
    room -= sentence.length;
  }
  return pieces;
}

/**
 * The second at which each sentence begins. Providers give no times, so each is estimated from the
 * share of the characters that are left, and then moved to the quietest moment nearby.
 */
export function startsOf(sentences: string[], samples: Float32Array, rate: number): number[] {
  const size = Math.round(rate / FRAMES_A_SECOND);
  const loudness = Array.from({ length: Math.floor(samples.length / size) }, (_, frame) =>
    sum(samples.subarray(frame * size, (frame + 1) * size).map(Math.abs)),
  );
  const [half, reach] = [Math.round((PAUSE * FRAMES_A_SECOND) / 2), REACH * FRAMES_A_SECOND];
  const usual = (sum(loudness) / loudness.length) * 2 * half;
  let [start, left] = [0, sum(sentences.map(({ length }) => length))];
  return sentences.map(({ length }) => {
    const own = start;
    const guess = Math.round(own + ((loudness.length - own) * length) / left);
    let least = Number.POSITIVE_INFINITY;
    [start, left] = [guess, left - length];
    const last = Math.min(guess + reach, loudness.length - 2 * half);
    for (let frame = Math.max(guess - reach, own + 2 * half); frame <= last; frame += 1) {
      const cost =
        sum(loudness.slice(frame - half, frame + half)) + (usual * Math.abs(frame - guess)) / reach / 10;
      if (cost < least) [least, start] = [cost, frame];
    }
    return own / FRAMES_A_SECOND;
  });
}

function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}
