package io.sluice.web;

import io.sluice.common.Caller;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;

/** Supplies a controller's {@link Caller} parameter. A request that access control has not identified fails. */
final class CallerResolver implements HandlerMethodArgumentResolver {
    @Override
    public boolean supportsParameter(MethodParameter parameter) {
        return parameter.getParameterType() == Caller.class;
    }

    @Override
    public Caller resolveArgument(
            MethodParameter parameter,
            @Nullable ModelAndViewContainer container,
            NativeWebRequest request,
            @Nullable WebDataBinderFactory binders) {
        return of(request.getAttribute(Caller.ATTRIBUTE, NativeWebRequest.SCOPE_REQUEST), parameter);
    }

    static Caller of(@Nullable Object attribute, MethodParameter parameter) {
        if (attribute instanceof Caller caller) {
            return caller;
        }
        throw new IllegalStateException(parameter.getExecutable() + " takes a Caller, but nobody was identified.");
    }
}
