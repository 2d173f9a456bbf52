package shop

import java.io.Serializable

enum class Size { SMALL, MEDIUM, LARGE }

sealed interface Discount {
    data object None : Discount

    object Staff : Discount, Serializable {
        private fun readResolve(): Any = Staff
    }

    data class Percent(val amount: Double) : Discount
}

@JvmInline
value class Code(val text: String)

/** A property in the body plays no part in equals. */
data class Article(val code: Code, val size: Size, val discount: Discount, val shelf: Pair<Size, Int>?) {
    var views: Int = 0
}

object Catalog {
    @JvmStatic
    fun article(id: Int, variant: Int): Article {
        val size = Size.entries[id % 3]
        val discount = listOf(Discount.None, Discount.Staff, Discount.Percent(id / 2.0))[id / 3 % 3]
        val shelf = if (id % 7 == 6) size to id else null
        return Article(Code("article $id"), size, discount, shelf).apply { views = variant }
    }

    @JvmStatic
    fun price(article: Article): Long =
        when (val discount = article.discount) {
            Discount.None -> 100
            Discount.Staff -> 50
            is Discount.Percent -> 100 - discount.amount.toLong()
        }
}
