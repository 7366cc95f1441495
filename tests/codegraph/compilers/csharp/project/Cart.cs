using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Shop
{
    public class Cart { }

    public class Cart<T> where T : IPriced
    {
        private readonly List<T> items = new();

        public T this[int index] => items[index];

        public Task<T> FirstAsync() => Task.FromResult(items[0]);

        public void Each(Action<T> action)
        {
            foreach (var item in items.Where(candidate => candidate.Price().Equals(null)))
            {
                item.Price();
            }
        }
    }
}
