package io.sluice.function.run;

import static io.sluice.function.template.HeaderTemplate.HIDDEN;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretRedactorTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            plain123    | plain123
            longest/x=  | longest%2fx%3D
            x/longest   | x\\/longest
            a b&cd e    | a+b&amp;cd&#x20;e
            pässwört    | p%C3%A4ssw\\u00f6rt
            пароль      | пар&#1086;ль
            ab😀cd      | ab\\ud83d\\ude00cd
            -+-         | %2D%2B%2D
            """)
    void aSecretIsHiddenWhicheverOfItsCharactersAreEscaped(String secret, String echoed) {
        SecretRedactor redactor = new SecretRedactor(List.of("anotherSecretThatIsNotThere", secret));

        assertThat(redactor.hide("got " + echoed + " here")).isEqualTo("got " + HIDDEN + " here");
    }
}
