import { prefilled } from "./form/schema";
import { fields, type Fields, fieldsIn } from "./loose";
import type { Run } from "./run.svelte";

interface Asked {
  id: string;
  method: string;
  params: string;
}

export class Question {
  readonly id: string;
  readonly kind: "form" | "url" | "sampling";
  readonly params: Fields;
  /** What the user has written so far. */
  answer = $state("");

  constructor(
    readonly run: Run,
    readonly asked: Asked,
  ) {
    this.id = asked.id;
    this.params = fieldsIn(asked.params);
    this.kind =
      asked.method !== "elicitation/create" ? "sampling" : this.params.mode === "url" ? "url" : "form";
    if (this.kind === "form") this.answer = prefilled(fields(this.params.requestedSchema));
  }
}

/** A legacy server does not say which call a question belongs to, so each is shown on all of its server's pages. */
class Questions {
  open = $state.raw<Question[]>([]);

  add(run: Run, asked: Asked) {
    this.open = [...this.open, new Question(run, asked)];
  }

  remove(isOver: (question: Question) => boolean) {
    if (this.open.some(isOver)) this.open = this.open.filter((question) => !isOver(question));
  }
}

export const questions = new Questions();
