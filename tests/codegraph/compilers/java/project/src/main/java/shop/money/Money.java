package shop.money;

public record Money(long cents) {
    public static Money of(int cents) { return new Money(cents); }

    public static Money of(String text) { return of(text.length()); }

    public static Money of(Money... parts) { return parts[0].plus(1); }

    public Money plus(long more) { return new Money(cents + more); }

    public Money plus(Money other) { return plus(other.cents); }
}
