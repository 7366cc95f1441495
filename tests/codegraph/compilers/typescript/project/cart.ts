import { Money as Cash } from "./money";

export class Item {
  price(): Cash {
    return Cash.zero();
  }

  label(): string {
    return this.price().label();
  }
}

export class Gift extends Item {
  price(): Cash {
    return super.price().plus(new Cash());
  }

  wrap(): void {}
}

export class Cart<T extends Item> {
  constructor(private readonly items: T[]) {}

  async first(): Promise<T> {
    return this.items[0];
  }

  each(action: (item: T) => void): void {
    for (const item of this.items) {
      item.label();
    }
  }
}

export const open = () => new Cart([new Gift()]);
