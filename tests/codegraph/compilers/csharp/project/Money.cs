namespace Shop.Values;

public readonly struct Money
{
    public static Money Of(int cents) => new();

    public static Money Of(decimal amount) => Of(1);

    public static Money Of(Money? other) => other ?? Of(2m);

    public Money Plus(Money other) => this;

    public Money Round(byte digits) => this;

    public Money Round(string rule) => this;
}
