export class Money {
  static zero(): Money {
    return new Money();
  }

  plus(other: Money): this {
    return this;
  }

  label(): string {
    return "money";
  }
}

export default function parse(text: string): Money | undefined {
  return text ? Money.zero() : undefined;
}
