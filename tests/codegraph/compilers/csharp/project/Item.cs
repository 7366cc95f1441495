using System;
using Shop.Values;

namespace Shop;

public class AuditAttribute : Attribute { }

public interface IPriced
{
    Money Price();
}

[Audit]
public class Item : IPriced
{
    public virtual Money Price() => Money.Of(1).Round(2);
}

public class Gift : Item
{
    public override Money Price() => base.Price().Plus(Money.Of(0.5m));

    public void Wrap() { }
}
