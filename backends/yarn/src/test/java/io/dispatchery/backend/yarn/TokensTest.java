package io.dispatchery.backend.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hdfs.security.token.delegation.DelegationTokenIdentifier;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.DelegationTokenIssuer;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.junit.jupiter.api.Test;

class TokensTest {
    private final UserGroupInformation user = UserGroupInformation.createRemoteUser("analyst");
    private final List<Token<?>> issued = new ArrayList<>();

    /** Its first token lives from 1,000 to 2,000. */
    private final DelegationTokenIssuer nameNode = new DelegationTokenIssuer() {
        @Override
        public String getCanonicalServiceName() {
            return "hdfs";
        }

        @Override
        public Token<?> getDelegationToken(String renewer) {
            var life = new DelegationTokenIdentifier(new Text("analyst"), new Text(renewer), null);
            life.setIssueDate(1_000L * (issued.size() + 1));
            life.setMaxDate(life.getIssueDate() + 1_000);
            Token<?> token = new Token<>(life.getBytes(), new byte[0], life.getKind(), new Text("hdfs"));
            issued.add(token);
            return token;
        }
    };

    @Test
    void containersShareTheSubmittedTokenUntilItIsNearItsEnd() throws IOException {
        Tokens tokens = new Tokens(user, nameNode, "yarn");
        assertThat(tokens.areBorrowed()).isFalse();
        assertThat(tokens.forContainer(1_800).getAllTokens()).containsExactly(issued.get(0));
        assertThat(tokens.forContainer(1_950).getAllTokens()).containsExactly(issued.get(1));
    }

    @Test
    void usersLatestTokensArePassedOnButNotThatOfAnotherMaster() throws IOException {
        user.addToken(new Token<>(new byte[0], new byte[0], AMRMTokenIdentifier.KIND_NAME, new Text("yarn")));
        user.addToken(nameNode.getDelegationToken("yarn"));
        Tokens tokens = new Tokens(user, nameNode, "yarn");
        user.addToken(nameNode.getDelegationToken("yarn"));
        assertThat(tokens.areBorrowed()).isTrue();
        assertThat(tokens.forContainer(1_000).getAllTokens()).containsExactly(issued.get(1));
        assertThat(issued).hasSize(2);
    }
}
