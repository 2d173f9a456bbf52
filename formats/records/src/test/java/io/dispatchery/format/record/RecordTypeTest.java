package io.dispatchery.format.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.format.Column;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RecordTypeTest {
    static class Entity<K> {
        K id;
    }

    static class Customer extends Entity<Long> {
        static int instances;
        transient int hash;

        @Column("E-mail address")
        private String email;

        private Optional<Integer> age;

        public void setEmail(String email) {
            this.email = email.strip();
        }
    }

    @Test
    void beanHasItsOwnAndItsInheritedFieldsAndIsFilledThroughItsSetters() {
        RecordType type = RecordType.of(Customer.class);

        Customer customer = (Customer) type.create(new Object[] {7L, " a@b.c ", null});

        assertThat(type.fields())
                .map(field -> field.name() + " " + field.type())
                .containsExactly("id Long", "E-mail address String", "age Integer");
        assertThat(customer.email).isEqualTo("a@b.c");
        assertThat(customer.age).isEmpty();
        assertThat(type.fields()).map(field -> field.get(customer)).containsExactly(7L, "a@b.c", null);
    }

    record Box<T>(T content) {}

    record Boxes(Box<Box<List<String>>> nested) {}

    @Test
    void typeVariablesTakeTheTypesOfTheirUse() {
        RecordType outer =
                (RecordType) RecordType.of(Boxes.class).fields().get(0).type();
        RecordType inner = (RecordType) outer.fields().get(0).type();

        assertThat(inner.fields().get(0).type()).hasToString("List<String>");
    }

    record Account(String id, String userName) {}

    @Test
    void namesMatchWhateverTheirCaseAndSpacingButTheExactOneWins() {
        RecordType type = RecordType.of(Account.class);

        assertThat(type.columnsIn(List.of("_id", "USER_NAME", "Id"))).containsExactly(2, 1);
        assertThat(type.columnsIn(List.of("ID", "id", "User\u00a0name"))).containsExactly(1, 2);
        assertThatThrownBy(() -> type.columnsIn(List.of("ID", "Id"))).hasMessageContainingAll("\"ID\"", "\"Id\"");
        assertThatThrownBy(() -> type.columnsIn(List.of("id", "id"))).hasMessageContaining("both fit");
    }

    record Tree(List<Tree> children) {}

    record Old(Date created) {}

    record Nothing() {}

    static class NoBean {
        final int size;

        NoBean(int size) {
            this.size = size;
        }
    }

    @Test
    void typesThatNoFormatStoresAreRefusedWithTheReason() {
        assertThatThrownBy(() -> RecordType.of(Tree.class)).hasMessageContaining("contains itself");
        assertThatThrownBy(() -> RecordType.of(Old.class)).hasMessageContainingAll("created", "java.util.Date");
        assertThatThrownBy(() -> RecordType.of(Nothing.class)).hasMessageContaining("has no fields");
        assertThatThrownBy(() -> RecordType.of(NoBean.class)).hasMessageContaining("no constructor without parameters");
        assertThatThrownBy(() -> RecordType.of(String.class)).hasMessageContaining("not a record or a bean");
    }
}
